TUNING ?= --max-experiments 1500
# OPTIONS go to `heurlens run`, as in: make OPTIONS="--scale 0.2"

report: results/meta-irace.Rdata
	heurlens analyse $< --options analysis.yaml --out results/analysis

results/meta-irace.Rdata: results/surrogate.rds
	Rscript -e 'irace::irace.cmdline()' $(TUNING) --parallel $$(getconf _NPROCESSORS_ONLN)

results/surrogate.rds:
	heurlens run ils.yaml $(OPTIONS)
	Rscript fit-surrogate.R

check: results/surrogate.rds
	seq 100 > results/seeds.txt
	heurlens run check.yaml $(OPTIONS)
