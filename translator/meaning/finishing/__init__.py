"""Roles, arguments, names, reasons and assumptions."""
