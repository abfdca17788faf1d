"""Ranking by meaning, with an ONNX sentence model. It needs the `embeddings` extra."""

import re
from pathlib import Path
from typing import Any

from hugskill.errors import BadInput
from hugskill.progress import Progress
from hugskill.recall.postings import Hit
from hugskill.recall.search import Index

try:
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer
except ImportError as missing:
    raise BadInput(f"Embeddings need {missing.name}.", "Run: pip install 'hugskill[embeddings]'") from None

_TOKENS = 256
_NEAREST = 60
_WORDS_WEIGHT = 1.0
_TERMS_TO_TRUST = 15
_CLOSE = 0.4
_HINT = (
    "Name a Hugging Face model with onnx/model.onnx, such as Xenova/all-MiniLM-L6-v2, or a folder with model.onnx and"
    " tokenizer.json."
)


class Embedder:
    def __init__(self, model: str, index: Index, progress: Progress) -> None:
        self.model, self.index = model, index
        try:
            self._session = onnxruntime.InferenceSession(_file(model, "model.onnx"))
            tokenizer: Any = Tokenizer.from_file(_file(model, "tokenizer.json"))
        except Exception as error:  # noqa: BLE001 - both libraries raise classes of their own, from native code.
            raise BadInput(f"The model {model} cannot be loaded: {str(error).splitlines()[0]}", _HINT) from None
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._fill(progress)
        rows = index.db.execute("SELECT key, vector FROM vectors WHERE model = ?", (model,)).fetchall()
        self._keys = [key for key, _ in rows]
        self._vectors = numpy.array([numpy.frombuffer(vector, numpy.float32) for _, vector in rows])

    def _embed(self, text: str) -> Any:
        """The mean of the token vectors, at unit length."""
        encoding = self._tokenizer.encode(text[: _TOKENS * 20].encode(errors="replace").decode())
        ids = [int(token) for token, counts in zip(encoding.ids, encoding.attention_mask, strict=True) if counts]
        row = numpy.array([ids if len(ids) <= _TOKENS else [*ids[: _TOKENS - 1], ids[-1]]], numpy.int64)
        inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        vector = self._session.run(None, {item.name: inputs[item.name] for item in self._session.get_inputs()})[0][
            0
        ].mean(0)
        return (vector / numpy.linalg.norm(vector)).astype(numpy.float32)

    def _fill(self, progress: Progress) -> None:
        """Embed the pages that this model has not seen."""
        db = self.index.db
        query = "SELECT key FROM pages WHERE key NOT IN (SELECT key FROM vectors WHERE model = ?)"
        rows = []
        for (key,) in progress(db.execute(query, (self.model,)).fetchall(), "Embedding"):
            if doc := self.index.pages.get(key):
                title = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", doc.name)
                rows.append((self.model, key, self._embed(f"{title}: {doc.description}").tobytes()))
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
        blended = [
            Hit(
                hit.doc,
                near + weight * hit.score,
                hit.is_weak and near < _CLOSE,
                {
                    **{
                        field: {term: weight * gain for term, gain in gains.items()} for field, gains in hit.why.items()
                    },
                    "meaning": {self.model: near},
                },
            )
            for key, hit in found.items()
            for near in [by_key.get(key, 0.0)]
        ]
        return sorted(blended, key=lambda hit: -hit.score)


def _file(model: str, name: str) -> str:
    folder = Path(model).expanduser()
    if folder.is_dir():
        return str(folder / name if (folder / name).exists() else folder / "onnx" / name)
    remote = f"onnx/{name}" if name.endswith(".onnx") else name
    try:
        return str(hf_hub_download(model, remote, local_files_only=True))
    except FileNotFoundError:
        return str(hf_hub_download(model, remote))
