"""The installed systemd units, and the programs that check them."""
import re
import shutil

from harness import require


def tool(name):
    return require(shutil.which(name), f"no {name}: install the Debian package systemd")


def copy_units(product):
    units = shutil.copytree(product.prefix / "lib" / "systemd" / "system", product.cwd / "units",
                            ignore=lambda _, names: [name for name in names if not name.startswith("heapsampled.")])
    service = units / "heapsampled.service"
    # A staged installation is not yet where its unit says.
    service.write_text(re.sub(r'"/[^"]*/heapsampled"', f'"{product.program("heapsampled")}"', service.read_text()))
    return units
