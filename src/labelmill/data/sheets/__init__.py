"""Tables whose cells declare no type: CSV, Excel, Parquet and JSON Lines."""
