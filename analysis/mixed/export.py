"""An R script that refits a model, and the table that it reads.

The table holds the design matrices under plain names, so a user's name is never R code, only a string.
"""

from typing import Literal

import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.fit import Fit, intercept_column

Method = Literal["reml", "bayes"]

_SCRIPT = """\
# Refits a heurlens model. Run it with Rscript, or source it from its own folder.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script[1], fixed = TRUE)) else "."
runs <- read.csv(file.path(folder, {csv}), colClasses = c(instance = "factor"), na.strings = character())

# y is the response as it was fitted, after any transformation. The other columns are these terms.
terms <- c(
{terms}
)
model <- {formula}

{fit}
names(coefficients) <- c("estimate", "se")
labels <- terms[sub("^Intercept$", "(Intercept)", rownames(coefficients))]
write.csv(cbind(term = labels, coefficients), row.names = FALSE)
"""
_LME4 = """\
# An instance may have fewer runs than random coefficients, which lme4 refuses by default.
control <- lme4::lmerControl(
  optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e6), calc.derivs = FALSE,
  check.nobs.vs.nRE = "ignore", check.nobs.vs.nlev = "ignore"
)
fit <- lme4::lmer(model, runs, REML = TRUE, control = control)
cat(sprintf("# REML criterion: %.8f\\n", lme4::REMLcrit(fit)))
coefficients <- as.data.frame(coef(summary(fit)))[1:2]"""
_LM = """\
fit <- lm(model, runs)
cat(sprintf("# REML criterion: %.8f\\n", -2 * logLik(fit, REML = TRUE)))
coefficients <- as.data.frame(coef(summary(fit)))[1:2]"""
_BRMS = """\
fit <- brms::brm(model, runs, chains = 4, cores = 4, seed = 1)
coefficients <- as.data.frame(brms::fixef(fit))[1:2]"""
_INTERCEPT = "(Intercept)"


def model_table(fit: Fit) -> pd.DataFrame:
    """One row per run: its instance, the response, and each column of X and Z but the intercept."""
    data = fit.data
    keys = [*_keys(data.X, "x"), *_keys(data.Z, "z")]
    columns = {
        key: column for key, column in zip(keys, [*data.X.T, *data.Z.T], strict=True) if key != _INTERCEPT
    }
    return pd.DataFrame(
        {"instance": [data.group_names[code] for code in data.groups], "y": data.y, **columns}
    )


def r_script(fit: Fit, csv_name: str, method: Method = "reml") -> str:
    """The script for lme4, or for brms. It reads `model_table` from the file of this name beside it."""
    data = fit.data
    fixed, random = _keys(data.X, "x"), _keys(data.Z, "z")
    formula = f"y ~ {_sum(fixed)}" + (f" + ({_sum(random)} | instance)" if random else "")
    names = dict(zip(random + fixed, data.random_names + data.fixed_names, strict=True))
    return _SCRIPT.format(
        csv=_string(csv_name),
        terms=",\n".join(f'  "{key}" = {_string(names[key])}' for key in dict.fromkeys(fixed + random)),
        formula=formula,
        fit=_BRMS if method == "bayes" else _LME4 if random else _LM,
    )


def _keys(matrix: Floats, letter: str) -> list[str]:
    intercept = intercept_column(matrix)
    return [_INTERCEPT if index == intercept else f"{letter}{index}" for index in range(matrix.shape[1])]


def _sum(keys: list[str]) -> str:
    parts = ["1" if _INTERCEPT in keys else "0", *(key for key in keys if key != _INTERCEPT)]
    return " +\n  ".join(" + ".join(parts[start : start + 12]) for start in range(0, len(parts), 12))


def _string(text: str) -> str:
    """An R string in ASCII. R has no way to spell a NUL."""
    escaped = (
        c if " " <= c <= "~" and c not in '"\\' else f"\\U{ord(c):08x}" for c in text.replace("\0", "")
    )
    return f'"{"".join(escaped)}"'
