"""How the product says no."""


class Refusal(Exception):
    """Something cannot be done. Cause and remedy are whole sentences in an operator's words."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"
