"""Prints, as JSON, what a reader that shares no code with this project finds in a file."""

import csv
import io
import json
import sys
import tomllib
from pathlib import Path

import openpyxl
from PIL import Image
from ruamel.yaml import YAML


def read_csv(path):
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = path.read_bytes().decode("gbk")
    return list(csv.reader(io.StringIO(text, newline="")))


def read_xlsx(path):
    sheets = openpyxl.load_workbook(path, data_only=True)
    return {
        sheet.title: [["" if cell is None else cell for cell in row] for row in sheet.values]
        for sheet in sheets
    }


def read_png(path):
    image = Image.open(path).convert("RGBA")
    return {"width": image.width, "height": image.height, "pixels": list(image.tobytes())}


def with_exact_integers(value):
    """cjson would round those beyond 2^53."""
    if isinstance(value, dict):
        return {key: with_exact_integers(own) for key, own in value.items()}
    if isinstance(value, list):
        return [with_exact_integers(own) for own in value]
    return f"integer {value}" if isinstance(value, int) and abs(value) > 2**53 else value


READERS = {
    ".csv": read_csv,
    ".xlsx": read_xlsx,
    ".png": read_png,
    ".toml": lambda path: tomllib.loads(path.read_text("utf-8")),
    ".yaml": lambda path: YAML(typ="safe", pure=True).load(path),
}

file = Path(sys.argv[1])
found = with_exact_integers(READERS[file.suffix](file))
print(json.dumps(found, default=lambda moment: moment.isoformat()))
