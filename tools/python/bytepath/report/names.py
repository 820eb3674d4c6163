"""Benchmark names: family/variant/key:value/..."""

DEVICE_KEYS = ("gpu", "from_gpu", "to_gpu", "cpu_node", "memory_node")


def family(name: str) -> str:
    return name.partition("/")[0]


def keys_of(name: str) -> dict[str, str]:
    return dict(word.split(":", 1) for word in name.split("/") if ":" in word)


def without(name: str, *keys: str) -> str:
    """`gpu:all` stays, since it is a path of its own and not one device among its like."""
    prefixes = tuple(f"{key}:" for key in keys)
    words = name.split("/")
    return "/".join(word for word in words if not word.startswith(prefixes) or word == "gpu:all")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 + 1 :]}"
