# OPTIONS go to `heurlens run`, as in: make OPTIONS="--scale 0.2"

report:
	python make_instances.py $(if $(SOLOMON),"$(SOLOMON)")
	heurlens run $(OPTIONS)
