# OPTIONS go to `heurlens run`, as in: make OPTIONS="--scale 0.2"

report: instances
	heurlens run $(OPTIONS)

instances:
	python make_instances.py
