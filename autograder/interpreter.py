"""The Python that grades on Gradescope. setup.sh runs this, on an older one, to install it."""

import sys

VERSION = "3.15"


async def install(prefix: str) -> None:
    import rattler

    # cp315 is the ordinary build, which has a global interpreter lock.
    wanted = [f"python {VERSION}.* *_cp{VERSION.replace('.', '')}", "pip", "libseccomp 2.*"]
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    import asyncio
    import os

    asyncio.run(install(sys.argv[1]))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
