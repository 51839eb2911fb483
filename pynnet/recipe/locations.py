"""Where run.sh, steps/, local/, conf/ and egs/ are: in a checkout, or inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

INSTALLED = (_PACKAGE / "share").is_dir()
ROOT = _PACKAGE / "share" if INSTALLED else _PACKAGE.parent
SHIPPED_MODEL = _PACKAGE / "shipped"
CONF = ROOT / "conf"
RECIPES = ROOT / "egs"
IMPORTERS = ROOT / "local"
