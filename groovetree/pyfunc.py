"""What `mlflow.pyfunc.load_model` makes of a study's logged model."""

from pathlib import Path
from typing import Any

import numpy as np
from pandas import DataFrame

from encoders.errors import UsageError
from groovetree.display.prediction_text import prediction_rows
from groovetree.prediction import predict_each
from lightning_modules.saved_model import SavedModel


class FilePredictor:
    def __init__(self, model: SavedModel) -> None:
        self.model = model

    def predict(self, model_input: Any) -> DataFrame:
        """From paths, or a table with the column `file`: the table of `predict --format csv`."""
        if isinstance(model_input, DataFrame | dict):
            table = DataFrame(model_input)
            if "file" not in table and table.shape[1] != 1:
                raise UsageError("give paths, or a table with the column `file`")
            model_input = table["file"] if "file" in table else table.iloc[:, 0]
        sources = np.array(model_input, object).ravel().tolist()
        predictions = list(predict_each(self.model, sources, None))
        header, *rows = prediction_rows(predictions, self.model.target)
        return DataFrame(rows, columns=header)

    def get_raw_model(self) -> SavedModel:
        return self.model


def _load_pyfunc(data_path: str) -> FilePredictor:
    return FilePredictor(SavedModel.load(Path(data_path)))
