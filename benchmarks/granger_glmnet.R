# Time glmnet on the problem that granger_solver.py saved, under a few settings.
# Usage: Rscript granger_glmnet.R FOLDER N_ROWS N_LAGS PENALTY
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
n_rows <- as.integer(arguments[2])
n_lags <- as.integer(arguments[3])
penalty <- as.numeric(arguments[4])

read_numbers <- function(name, size = 8) {
  path <- file.path(arguments[1], name)
  readBin(path, "double", file.size(path) / size, size)
}
columns <- matrix(read_numbers("columns", size = 4), n_rows)
responses <- matrix(read_numbers("responses"), n_rows)
targets <- read_numbers("targets")
genes <- (seq_len(ncol(columns)) - 1) %/% n_lags

invisible(glmnet(columns[, 1:2], columns[, 3]))
answer <- file(file.path(arguments[1], "answer"), "wb")
for (i in seq_along(targets)) {
  kept <- !is.na(responses[, i])
  x <- columns[kept, ]
  x[, colMeans(x^2) - colMeans(x)^2 < 1e-12] <- 0
  factors <- as.numeric(genes != targets[i])
  for (path in list(penalty, penalty * c(8, 4, 2, 1))) {
    time <- system.time(
      fit <- glmnet(x, responses[kept, i], lambda = path, penalty.factor = factors)
    )
    writeBin(c(time[["user.self"]] + time[["sys.self"]], unname(fit$beta[, ncol(fit$beta)])), answer)
  }
}
close(answer)
