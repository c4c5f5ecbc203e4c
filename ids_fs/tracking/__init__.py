"""The run schema, its writer and its reader; the only importer of MLflow."""
