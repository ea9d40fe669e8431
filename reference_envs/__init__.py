"""Fast tabular environments, and exact planning on their models."""

from reference_envs import planning, taxi, teaching
from reference_envs.env import TableEnv
from reference_envs.model import Model

__all__ = ["Model", "TableEnv", "planning", "taxi", "teaching"]
