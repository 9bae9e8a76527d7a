"""Steps that add meaning to a collection after ingest. Cheap to import: each loads its model when it runs."""

from lelantus.collection.analysers.run import ANALYSERS, Report, Status, analyser, status, understand

__all__ = ["ANALYSERS", "Report", "Status", "analyser", "status", "understand"]
