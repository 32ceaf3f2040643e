"""The banded pyramid matcher: semi-global matching in a narrow band round a coarser answer."""
