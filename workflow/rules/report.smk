from labelmill.report.folder import FURTHER_FILES

RESULTS = AGENDA.results


rule report:
    """Write the study's tables, figures and page. The marker names the study that they are from."""
    input:
        planned_inputs("report"),
    output:
        marker=AGENDA.marker,
        page=f"{RESULTS}/report.html",
        metrics=f"{RESULTS}/metrics.csv",
        summary=f"{RESULTS}/summary.csv",
        others=[f"{RESULTS}/{name}" for name in FURTHER_FILES],
        study=f"{RESULTS}/study.yaml",
        figures=directory(f"{RESULTS}/figures"),
        tables=directory(f"{RESULTS}/tables"),
        models=directory(f"{RESULTS}/models"),
    log:
        AGENDA.report.log,
    resources:
        mem_mb=planned_memory("report"),
        runtime=planned_minutes("report"),
    params:
        options=planned_options("report"),
    shell:
        script("report", receipt=False)
        + " --manifest {input.manifest:q} --marker {output.marker:q}"
