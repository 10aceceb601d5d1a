"""`convfuse refit`: times small layers, and fits a back end's rates to them (docs/cost-models.md)."""
