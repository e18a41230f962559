"""Surface tree -> equations, declarations and remarks."""
