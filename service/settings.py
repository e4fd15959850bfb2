"""All that an operator can choose. `qner serve` has a flag and a variable for each."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 2

    models: Path | None = None
    model: str = "default"
    names: Path | None = None
    max_models: int = 4
    reload_seconds: float = 1.0

    token: str | None = field(default=None, repr=False)
    access_log: bool = True

    max_characters: int = 10_000
    max_items: int = 1_000
    max_body_bytes: int = 2 * 1024**2
    max_examples: int = 20_000
    max_golden_bytes: int = 10 * 1024**2
    max_evaluations: int = 2

    timeout: float = 30.0
    keep_alive: float = 75.0
