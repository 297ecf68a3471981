"""Measure the import of the same fields in each format, beside JSON Lines."""

import csv
import json
import tempfile
from pathlib import Path

import xlsxwriter

from tests.benchmarks import ours
from tests.benchmarks.workload import FIELDS, make_record

COUNT = 10_000
BOX = {"Left": 0.1, "Top": 0.1, "Width": 0.2, "Height": 0.1}
CORNERS = [{"x": x, "y": y} for x, y in ((0.1, 0.1), (0.3, 0.1), (0.3, 0.2), (0.1, 0.2))]


def records():
    """Each record's id, text and fields: name, value, confidence and offsets."""
    for index in range(COUNT):
        text, candidates = make_record(index)
        best = ((field, *scored[0]) for field, scored in candidates.items())
        yield (
            str(index),
            text,
            [(f, v, c, text.index(v), text.index(v) + len(v)) for f, v, c in best],
        )


def sessions(name, text, fields):
    keys = ("path", "value", "confidence", "start", "end")
    return {"id": name, "text": text, "evidence": [dict(zip(keys, f, strict=True)) for f in fields]}


def textract(name, text, fields):
    def field(kind, value, score, *_):
        found = {"Text": value, "Confidence": 100 * score, "Geometry": {"BoundingBox": BOX}}
        return {"Type": {"Text": kind.upper()}, "ValueDetection": found, "PageNumber": 1}

    blocks = [{"BlockType": "LINE", "Id": "1", "Text": text}]
    document = {
        "SummaryFields": [field(*f) for f in fields],
        "LineItemGroups": [],
        "Blocks": blocks,
    }
    return {"DocumentMetadata": {"Pages": 1}, "ExpenseDocuments": [document]}


def azure(name, text, fields):
    regions = [{"pageNumber": 1, "polygon": [1, 1, 3, 1, 3, 2, 1, 2]}]
    found = {
        f: {"type": "string", "valueString": v, "content": v, "confidence": c}
        | {"boundingRegions": regions, "spans": [{"offset": start, "length": end - start}]}
        for f, v, c, start, end in fields
    }
    pages = [{"pageNumber": 1, "width": 8.5, "height": 11}]
    result = {"apiVersion": "2024-11-30", "modelId": "m", "content": text, "pages": pages}
    return {"status": "succeeded", "analyzeResult": {**result, "documents": [{"fields": found}]}}


def documentai(name, text, fields):
    page = {"pageRefs": [{"boundingPoly": {"normalizedVertices": CORNERS}}]}
    entities = [
        {"type": f, "mentionText": v, "confidence": c, "pageAnchor": page}
        | {"textAnchor": {"textSegments": [{"startIndex": str(start), "endIndex": str(end)}]}}
        for f, v, c, start, end in fields
    ]
    return {
        "mimeType": "application/pdf",
        "text": text,
        "pages": [{"pageNumber": 1}],
        "entities": entities,
    }


def langextract(name, text, fields):
    found = [
        {
            "extraction_class": f,
            "extraction_text": v,
            "char_interval": {"start_pos": a, "end_pos": b},
        }
        for f, v, _, a, b in fields
    ]
    return {"document_id": name, "text": text, "extractions": found}


def openai(name, text, fields):
    message = {"role": "assistant", "content": json.dumps({f[0]: f[1] for f in fields})}
    body = {"object": "chat.completion", "choices": [{"message": message, "finish_reason": "stop"}]}
    return {"custom_id": name, "response": {"status_code": 200, "body": body}}


def labelstudio(name, text, fields):
    result = [
        {
            "from_name": f,
            "to_name": "text",
            "type": "choices",
            "value": {"choices": [v]},
            "score": c,
        }
        for f, v, c, *_ in fields
    ]
    return {
        "id": name,
        "data": {"text": text},
        "predictions": [{"model_version": "m", "result": result}],
    }


def rows():
    yield ["id", "text", *(name for field in FIELDS for name in (field, f"{field}_confidence"))]
    for name, text, fields in records():
        yield [name, text, *(cell for field in fields for cell in field[1:3])]


def files(folder):
    for shape in (sessions, textract, azure, documentai, langextract, openai, labelstudio):
        file = folder / f"{shape.__name__}.jsonl"
        file.write_text("".join(json.dumps(shape(*record)) + "\n" for record in records()))
        yield file
    with (folder / "wide.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows())
    with xlsxwriter.Workbook(folder / "wide.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows()):
            sheet.write_row(number, 0, row)
    yield from (folder / "wide.csv", folder / "wide.xlsx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        seconds = {
            f.name: ours.command("import", f, "-p", "p", "--db", f"{f}.db")[0]
            for f in files(Path(name))
        }
    for name, taken in seconds.items():
        print(f"{name}: {taken:.2f} s, {taken / seconds['sessions.jsonl']:.1f} times JSON Lines")
