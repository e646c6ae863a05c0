"""The daemon's file of settings."""


def configured(start, product, **settings):
    """Writes heapsampled.conf, and gives it to `start`, which is the fixture start_daemon or start_port."""
    path = product.cwd / "heapsampled.conf"
    path.write_text("[daemon]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
    return start("--config", path)


def check(product, *options, **keywords):
    return product.run(product.program("heapsampled"), "--check", *options, **keywords)
