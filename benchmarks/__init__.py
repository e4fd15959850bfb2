"""Measure accuracy, speed and reliability. Nothing here is part of the package."""
