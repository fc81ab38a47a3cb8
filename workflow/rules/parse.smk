rule parse:
    """Read a data set's files. Its features are stored here and nowhere else."""
    input:
        planned_inputs("parse"),
    output:
        features="cache/parse/{job}/features.pkl",
        labels="cache/parse/{job}/labels.pkl",
    log:
        "logs/parse/{job}.log",
    params:
        options=planned_options("parse"),
        # As inputs, users' files would have braces in their names taken for wildcards.
        files=lambda wildcards: PLAN.jobs["parse"][wildcards.job].inputs["files"],
    shell:
        script("parse") + " --files {params.files:q}"
        " --features {output.features:q} --labels {output.labels:q}"
