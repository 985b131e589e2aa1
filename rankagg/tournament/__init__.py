"""The structure of head-to-head results.

Each function takes a Pairwise, a Profile, a list of orders or a networkx DiGraph.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
