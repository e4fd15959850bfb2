"""Everything offline: training, data, the study and the annotation cycle."""
