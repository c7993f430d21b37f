"""The operations that take an explanation further: shared words, and a page to pass on."""

from pathlib import Path

import numpy as np

from textclf.errors import TextclfError
from textclf.sparse import Array
from textclf.workspace.core import Ids, PathLike
from textclf.workspace.finding.browsing import Browsing
from textclf.workspace.finding.originals import Originals
from textclf.workspace.reasons.explanation_page import explanation_html
from textclf.workspace.reasons.judging import Judging


class Sharing(Browsing, Judging, Originals):
    def shared_words(self, id_: int, others: Ids, limit: int = 8) -> dict[int, list[str]]:
        """For each other message: words before header terms, and of each the rarest first."""
        self._require([id_, *others])
        learning = self._learning
        state = learning.state().using(model="bayes")
        index, bayes = learning.index(state), learning.bayes(state)

        def columns(message: int) -> Array:
            return learning.examples(state, np.array([message])).counts.columns

        own = np.sort(columns(id_))
        uses = bayes.counts(own, len(state.setup.names)).sum(1)
        ranked = own[np.lexsort((uses, index.fields(own) != 0))]
        return {
            int(other): index.terms(ranked[np.isin(ranked, columns(other))][:limit]).words()
            for other in others
        }

    def save_explanation(self, id_: int, path: PathLike) -> None:
        """As an HTML page that stands alone."""
        if Path(path).exists() and self.is_source(path):
            raise TextclfError(f"{path} is a source of this workspace; choose another name.")
        page = explanation_html(self.explain(id_, flip=True), self.message(id_))
        try:
            Path(path).write_text(page, encoding="utf-8")
        except OSError as error:
            raise TextclfError(
                f"{path} cannot be written ({error.strerror}); choose another place."
            ) from error
