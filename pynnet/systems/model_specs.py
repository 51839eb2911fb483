"""What a model in a classical system's YAML file may say."""

from typing import Annotated, Literal

from pydantic import Field

from pyfeat.schema import Schema


class Tree(Schema):
    model: Literal["tree"]
    min_leaf: int = Field(default=1, ge=1)


class Forest(Schema):
    model: Literal["forest"]
    trees: int = Field(default=100, ge=1, le=2000)
    min_leaf: int = Field(default=1, ge=1)


class Knn(Schema):
    model: Literal["knn"]
    k: int = Field(default=5, ge=1)
    weights: Literal["uniform", "distance"] = "uniform"


class Svm(Schema):
    model: Literal["svm"]
    kernel: Literal["rbf", "linear"] = "rbf"
    cost: float = Field(default=1, gt=0)


class Logistic(Schema):
    model: Literal["logistic"]


type Model = Annotated[Tree | Forest | Knn | Svm | Logistic, Field(discriminator="model")]
