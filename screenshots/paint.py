"""Paint a terminal's cells as a picture. Blocks and lines are drawn to fill their cells, as terminals do."""
from functools import cache

import pyte
from PIL import Image, ImageColor, ImageDraw, ImageFont

Colour = tuple[int, ...]
WIDTH, HEIGHT, MARGIN = 10, 20, 12
PAGES = {"dark": ("#16181d", "#dfe2e8"), "light": ("#fdfdfb", "#22252b"), "none": ("#16181d", "#dfe2e8")}
UPRIGHT, SIDEWAYS = "▁▂▃▄▅▆▇█", "▏▎▍▌▋▊▉"
SHADES = {"░": 0.22, "▒": 0.5, "▓": 0.8}
# The column and row of the dot for each bit.
BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
# The ends of each line's strokes, in half cells from the centre, and their thickness.
LINES = {
    "─": ([(-1, 0), (1, 0)], 1), "━": ([(-1, 0), (1, 0)], 3), "╸": ([(-1, 0), (0, 0)], 3),
    "│": ([(0, -1), (0, 1)], 1), "┃": ([(0, -1), (0, 1)], 3),
    "╭": ([(1, 0), (0.4, 0), (0, 0.2), (0, 1)], 1), "╮": ([(-1, 0), (-0.4, 0), (0, 0.2), (0, 1)], 1),
    "╰": ([(1, 0), (0.4, 0), (0, -0.2), (0, -1)], 1), "╯": ([(-1, 0), (-0.4, 0), (0, -0.2), (0, -1)], 1),
    "┬": ([(-1, 0), (1, 0), (0, 0), (0, 1)], 1), "┴": ([(-1, 0), (1, 0), (0, 0), (0, -1)], 1),
    "├": ([(0, -1), (0, 1), (0, 0), (1, 0)], 1), "┤": ([(0, -1), (0, 1), (0, 0), (-1, 0)], 1),
    "┼": ([(0, -1), (0, 1), (0, 0), (-1, 0), (1, 0)], 1),
}


@cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", 16)


def colour(name: str, default: str) -> Colour:
    return ImageColor.getrgb(default if name == "default" else f"#{name}")


def mix(ink: Colour, paper: Colour, share: float) -> Colour:
    return tuple(round(a * share + b * (1 - share)) for a, b in zip(ink, paper))


@cache
def tile(text: str, ink: Colour, paper: Colour, bold: bool, underlined: bool) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), mix(ink, paper, SHADES.get(text, 0)))
    draw = ImageDraw.Draw(image)
    if text in UPRIGHT:
        draw.rectangle((0, HEIGHT * (7 - UPRIGHT.index(text)) / 8, WIDTH, HEIGHT), ink)
    elif text in SIDEWAYS:
        draw.rectangle((0, 0, WIDTH * (1 + SIDEWAYS.index(text)) / 8 - 1, HEIGHT), ink)
    elif text in LINES:
        ends, thickness = LINES[text]
        draw.line([((1 + x) * WIDTH / 2, (1 + y) * HEIGHT / 2) for x, y in ends], ink, thickness)
    elif text == "▀":
        draw.rectangle((0, 0, WIDTH, HEIGHT / 2 - 1), ink)
    elif "⠀" <= text[0] <= "⣿":
        for bit, (x, y) in enumerate(BRAILLE):
            if ord(text[0]) >> bit & 1:
                left, top = x * WIDTH / 2 + 1, y * HEIGHT / 4 + 1
                draw.rectangle((left, top, left + 2, top + 2), ink)
    elif text not in SHADES:
        draw.text((0, 0), text, ink, font(bold and text.isascii()))
    if underlined:
        draw.line((0, HEIGHT - 2, WIDTH, HEIGHT - 2), ink)
    return image


def paint(screen: pyte.Screen, theme: str, pointer: tuple[int, int] | None = None) -> Image.Image:
    page, text = PAGES[theme]
    image = Image.new("RGB", (screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN), page)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell = screen.buffer[y][x]
            ink, paper = colour(cell.fg, text), colour(cell.bg, page)
            ink, paper = (paper, ink) if cell.reverse else (ink, paper)
            ink = mix(ink, paper, 0.5) if cell.blink else ink
            image.paste(tile(cell.data or " ", ink, paper, cell.bold, cell.underscore), (MARGIN + x * WIDTH, MARGIN + y * HEIGHT))
    if pointer:
        x, y = MARGIN + (pointer[0] + 0.5) * WIDTH, MARGIN + (pointer[1] + 0.6) * HEIGHT
        ImageDraw.Draw(image).polygon([(x, y), (x, y + 17), (x + 5, y + 13), (x + 12, y + 12)], text, page)
    return image
