rule download:
    """Fetch a file of the catalogue, from LABELMILL_MIRROR if it is set."""
    output:
        "cache/download/{job}/{file}",
    log:
        "logs/download/{job}/{file}.log",
    localrule: True
    params:
        options=planned_options("download"),
    shell:
        script("download", receipt=False) + " --output {output:q}"
