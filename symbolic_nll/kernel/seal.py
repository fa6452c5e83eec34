"""What a Theorem or a Refutation is made with. Only the kernel may import this module."""

SEAL = object()


class Sealed:
    def __init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError(f"only the kernel makes a {type(self).__name__}")
