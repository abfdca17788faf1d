"""Ranking by meaning, with an ONNX sentence model. It needs the `embeddings` extra."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from hugskill.errors import BadInput
from hugskill.extras import install_command
from hugskill.progress import Progress
from hugskill.ranking.postings import Doc, Hit
from hugskill.ranking.search import Index

try:
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer
except ImportError as missing:
    raise BadInput(f"Embeddings need {missing.name}.", f"Run: {install_command('embeddings')}") from None

_TOKENS = 256
_NEAREST = 60
_OPENING_TOKENS = 128
_OPENING_WEIGHT = 0.5
_WORDS_WEIGHT = 3.0
_TERMS_TO_TRUST = 25
_CLOSE = 0.4
_HINT = (
    "Name a Hugging Face model with onnx/model.onnx, such as Xenova/all-MiniLM-L6-v2, or a folder with model.onnx and"
    " tokenizer.json."
)


class Embedder:
    """Compares a text with the pages by meaning. The pages' vectors are kept in the index."""

    def __init__(
        self, model: str, index: Index, bodies: Callable[[list[Doc]], Iterable[str]], progress: Progress
    ) -> None:
        self.model, self.index = model, index
        try:
            self._session = onnxruntime.InferenceSession(_file(model, "model.onnx"))
            tokenizer: Any = Tokenizer.from_file(_file(model, "tokenizer.json"))
        except Exception as error:  # noqa: BLE001 - both libraries raise classes of their own, from native code.
            raise BadInput(f"The model {model} cannot be loaded: {str(error).splitlines()[0]}", _HINT) from None
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._fill(bodies, progress)
        rows = index.db.execute("SELECT key, vector FROM vectors WHERE model = ?", (model,)).fetchall()
        self._keys = [key for key, _ in rows]
        self._vectors = numpy.array([numpy.frombuffer(vector, numpy.float32) for _, vector in rows])

    def _embed(self, text: str, tokens: int = _TOKENS) -> Any:
        """Return the mean of the token vectors, at unit length."""
        encoding = self._tokenizer.encode(text[: tokens * 20].encode(errors="replace").decode())
        ids = [int(token) for token, counts in zip(encoding.ids, encoding.attention_mask, strict=True) if counts]
        row = numpy.array([ids if len(ids) <= tokens else [*ids[: tokens - 1], ids[-1]]], numpy.int64)
        inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        outputs = self._session.run(None, {item.name: inputs[item.name] for item in self._session.get_inputs()})
        return _unit(outputs[0][0].mean(0))

    def _fill(self, bodies: Callable[[list[Doc]], Iterable[str]], progress: Progress) -> None:
        """Embed the pages that this model has not seen: their name and description, and how their body opens."""
        db = self.index.db
        query = "SELECT key FROM pages WHERE key NOT IN (SELECT key FROM vectors WHERE model = ?)"
        docs = [doc for (key,) in db.execute(query, (self.model,)).fetchall() if (doc := self.index.pages.get(key))]
        rows = []
        for doc, body in zip(progress(docs, "Embedding"), bodies(docs), strict=True):
            title = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", doc.extra["title"])
            vector = self._embed(f"{title}: {doc.description}")
            if opening := re.sub(r"[#*`|>=-]+", " ", body[:3000]).strip():
                vector = _unit(vector + _OPENING_WEIGHT * self._embed(opening, _OPENING_TOKENS))
            rows.append((self.model, doc.key, vector.tobytes()))
        if rows:
            with db:
                db.execute("BEGIN")
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def blend(self, text: str, hits: list[Hit], project: str | None) -> list[Hit]:
        """Add the likeness of meaning. Words count for more the more of them the best match shares."""
        if not self._keys or not text.strip():
            return hits
        likeness = self._vectors @ self._embed(text)
        by_key = dict(zip(self._keys, likeness.tolist(), strict=True))
        weight = _WORDS_WEIGHT * min(1, len(hits[0].why.get("text", ())) / _TERMS_TO_TRUST) if hits else 0
        found = {hit.doc.key: hit for hit in hits}
        nearest = (self.index.pages.get(self._keys[at], project) for at in numpy.argsort(-likeness)[:_NEAREST])
        found |= {doc.key: Hit(doc, 0, True) for doc in nearest if doc and doc.key not in found}
        blended = []
        for key, hit in found.items():
            near = by_key.get(key, 0.0)
            why = {field: {term: weight * gain for term, gain in gains.items()} for field, gains in hit.why.items()}
            why["meaning"] = {self.model: near}
            blended.append(Hit(hit.doc, near + weight * hit.score, hit.is_weak and near < _CLOSE, why))
        return sorted(blended, key=lambda hit: -hit.score)


def _unit(vector: Any) -> Any:
    return (vector / numpy.linalg.norm(vector)).astype(numpy.float32)


def _file(model: str, name: str) -> str:
    folder = Path(model).expanduser()
    if folder.is_dir():
        return str(folder / name if (folder / name).exists() else folder / "onnx" / name)
    remote = f"onnx/{name}" if name.endswith(".onnx") else name
    try:
        return str(hf_hub_download(model, remote, local_files_only=True))
    except FileNotFoundError:
        return str(hf_hub_download(model, remote))
