"""Text that cannot command a terminal."""

# Control codes become their pictures, such as ␛. Direction overrides would disguise a line.
_HARMLESS = (
    {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"}
    | dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000)], 0xFFFD)
    | dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)], 0xFFFD)
)


def harmless(text: str) -> str:
    return text.replace("\r\n", "\n").translate(_HARMLESS)
