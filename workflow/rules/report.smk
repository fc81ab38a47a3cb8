from labelmill.report.folder import FURTHER_FILES


rule report:
    """Write the study's tables, figures and page. The marker names the study that they are from."""
    input:
        **inputs_of(PLAN.report),
    output:
        marker=f"{RESULTS}/.key-{PLAN.report.name}",
        page=f"{RESULTS}/report.html",
        metrics=f"{RESULTS}/metrics.csv",
        summary=f"{RESULTS}/summary.csv",
        others=[f"{RESULTS}/{name}" for name in FURTHER_FILES],
        study=f"{RESULTS}/study.yaml",
        figures=directory(f"{RESULTS}/figures"),
        tables=directory(f"{RESULTS}/tables"),
        models=directory(f"{RESULTS}/models"),
    log:
        PLAN.report.log,
    params:
        options=PLAN.report.options,
    shell:
        script("report") + " --manifest {input.manifest:q} --marker {output.marker:q}"
