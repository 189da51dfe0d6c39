"""What is laid over a page: a form's answers, which are read, and comments, which are not."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as raw

from greenroom_adapters.documents.pdf.glyphs import Box
from greenroom_adapters.documents.sight import Omission, Sight

_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_CARET)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13


def answers(page: Any, sight: Sight) -> Iterator[tuple[str, Box]]:
    """Fields and comments are hidden as it goes, so that they cover no text in the picture."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        kind, box = raw.FPDFAnnot_GetSubtype(note), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, box)
        if kind == raw.FPDF_ANNOT_WIDGET and page.formenv and (text := _answer(page.formenv, note)):
            if raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
                sight.left_out.add(Omission.HIDDEN)
            else:
                yield text, (box.left, box.bottom, box.right, box.top)
        elif kind != raw.FPDF_ANNOT_LINK and _text(raw.FPDFAnnot_GetStringValue, note, b"Contents"):
            sight.left_out.add(Omission.COMMENTS)
        if kind in (*_COMMENTS, raw.FPDF_ANNOT_WIDGET):
            raw.FPDFAnnot_SetFlags(note, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(note)


def _answer(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    options = range(raw.FPDFAnnot_GetOptionCount(form, field)) if kind in _CHOSEN else ()
    if chosen := [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, field, n)]:
        return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, field, n) for n in chosen)
    is_typed = kind in (raw.FPDF_FORMFIELD_TEXTFIELD, *_CHOSEN)
    if not is_typed or raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
        return ""
    return _text(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _text(call: Callable[..., int], *arguments: object) -> str:
    room = ctypes.create_string_buffer(size := call(*arguments, None, 0))
    call(*arguments, ctypes.cast(room, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(room.raw.decode("utf-16-le", "replace").rstrip("\0").split())
