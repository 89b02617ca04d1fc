# `snakemake --cores 32` runs config/config.yaml; `--configfile FILE` runs yours.
include: "heurlens/workflow/Snakefile"


# Snakemake does not take its default target from an included file.
rule default:
    localrule: True
    input:
        rules.all.input,
