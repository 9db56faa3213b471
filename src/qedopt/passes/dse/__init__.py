"""dse: removes writes that nothing reads, and writes of what memory holds already."""
