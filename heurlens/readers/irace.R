# Writes an irace log (versions 2 to 4, or an ablation log) as JSON: Rscript irace.R LOG OUTPUT
# Base R alone. A log also holds functions and conditions; none of them is evaluated.

DATA <- c("logical", "integer", "double", "character", "list", "expression", "language", "symbol",
          "environment", "bytecode")

# `$` would run an active binding or a promise, and would dispatch on the class that the log names.
field <- function(x, name, ...) {
  if (is.environment(x)) {
    x <- as.environment(x)
    if (!exists(name, x, inherits = FALSE) || bindingIsActive(name, x)) return(NULL)
    x <- list(do.call(substitute, list(as.name(name), x)))
    name <- 1
  } else if (!is.list(x) || (is.character(name) && !name %in% attr(x, "names"))) {
    return(NULL)
  }
  if (!typeof(.subset2(x, name)) %in% DATA) return(NULL)
  if (...length()) field(.subset2(x, name), ...) else .subset2(x, name)
}
either <- function(...) Find(length, list(...))

json <- function(x) {
  if (is.list(x)) {
    items <- vapply(seq_along(unclass(x)), function(i) json(field(x, i)), "")
    if (is.null(attr(x, "names"))) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste0(quoted(attr(x, "names")), ":", items, collapse = ",", recycle0 = TRUE), "}"))
  }
  if (is.expression(x)) return(json(as.character(unclass(x))))
  if (is.language(x)) return(json(paste(deparse(x), collapse = " ")))
  if (typeof(x) == "bytecode") return(json(attr(x, "source")))
  if (!is.atomic(x) || !length(x)) return("[]")
  x <- if (is.factor(x)) attr(x, "levels")[unclass(x)] else as.vector(unclass(x))
  cells <- if (is.character(x)) quoted(x) else sub("Inf", "Infinity", sprintf("%.17g", as.double(x)))
  paste0("[", paste(replace(cells, is.na(x), "null"), collapse = ","), "]")
}
quoted <- function(x) {
  x <- ifelse(Encoding(x) == "latin1", enc2utf8(x), x)
  paste0('"', gsub('(["\\\\])', "\\\\\\1", x, useBytes = TRUE), '"', recycle0 = TRUE)
}

paths <- commandArgs(trailingOnly = TRUE)
saved <- new.env()
invisible(load(paths[1], saved))
log <- either(field(saved, "iraceResults"), field(saved, "ablog"), field(saved, "ab.log"))
costs <- field(log, "experiments")
if (!is.matrix(costs)) stop("it holds no irace results")
scenario <- field(log, "scenario")
space <- either(field(log, "parameters"), field(scenario, "parameters"))
blocks <- either(field(log, "state", "instances_log"), field(log, "state", ".irace", "instancesList"),
                 field(log, "instances"), field(scenario, "instancesList"))
done <- which(!is.na(unclass(costs)), arr.ind = TRUE)

writeLines(useBytes = TRUE, con = paths[2], json(list(
  block = done[, 1], setting = attr(costs, "dimnames")[[2]][done[, 2]], cost = unclass(costs)[done],
  block_instance = either(field(blocks, "instanceID"), field(blocks, "instance")),
  block_seed = field(blocks, "seed"),
  instances = field(scenario, "instances"),
  settings = either(field(log, "allConfigurations"), field(log, "configurations")),
  elites = either(field(log, "allElites"), list(field(log, "best", ".ID."))),
  source = field(log, "trajectory"),
  first_file = field(scenario, "configurationsFile"),
  first_given = !is.null(field(scenario, "initConfigurations")),
  capping = field(scenario, "capping"),
  names = field(space, "names"), types = field(space, "types"), switches = field(space, "switches"),
  domains = either(field(space, "domains"), field(space, "domain")),
  scales = field(space, "transform"), declared = field(space, ".params"),
  conditions = field(space, "conditions"),
  forbidden = either(field(space, "forbidden"), field(scenario, "forbiddenExps"))
)))
