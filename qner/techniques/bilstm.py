"""A small recurrent network, taught by a transformer."""

from qner.techniques.network import Network


class Bilstm(Network):
    """It reads the words and their matches, and needs nothing more."""
