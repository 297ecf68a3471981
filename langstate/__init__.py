"""LangState Review: turn what extractors believe into what a business may rely on."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, which keeps Streamlit,
# pandas and networkx out of programs that do not need them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
