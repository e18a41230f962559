"""Rewrites that make a program faster or more stable, and keep its value."""

from __future__ import annotations

from translator.ir.nodes import Program


def optimize(program: Program, backend: str) -> Program:
    return program
