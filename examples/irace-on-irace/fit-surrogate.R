# For each instance, a regression of the logarithm of the ILS's makespan on its parameters.
runs <- do.call(rbind, lapply(Sys.glob("results/ils-runs/ils/*/runs.csv"), read.csv, stringsAsFactors = TRUE))
model <- ~ (neighbourhoods + policy + main_machine)^2 + (log(p0) + p_max + log(rna_max) + log(iter_max))^2 +
  I(log(p0)^2) + I(p_max^2) + I(log(rna_max)^2) + I(log(iter_max)^2) + (policy + main_machine) * (log(p0) + log(rna_max))
fits <- lapply(split(runs, runs$instance), function(own) lm(update(model, log(cost / min(cost)) ~ .), own))

# A tuner spends most of its runs on good settings, which vary less than bad ones. So the noise is theirs.
noise <- sapply(fits, function(fit) sd(resid(fit)[fitted(fit) <= quantile(fitted(fit), 0.1)]))
saveRDS(list(model = model, levels = fits[[1]]$xlevels, weights = sapply(fits, coef), noise = noise), "results/surrogate.rds")
