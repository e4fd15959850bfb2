"""The paper's cycle: tag a slice of questions, correct it, retrain, score, and go round again."""
