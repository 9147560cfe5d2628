# Time cv.glmnet on the first genes of a cells x genes table, each against all the others.
# Usage: Rscript granger_cv_glmnet.R EXPRESSION.tsv N_GENES ANSWER.tsv
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.delim(arguments[1])) + 0
folds <- (seq_len(nrow(values)) - 1) %% 10 + 1

invisible(cv.glmnet(values[, 1:2], values[, 3], foldid = folds))
rows <- lapply(seq_len(as.integer(arguments[2])), function(gene) {
  others <- values[, -gene]
  time <- system.time(fit <- cv.glmnet(others, values[, gene], foldid = folds))
  data.frame(
    seconds = time[["user.self"]] + time[["sys.self"]],
    best_penalty = fit$lambda.min,
    one_se_penalty = fit$lambda.1se,
    error = min(fit$cvm)
  )
})
write.table(do.call(rbind, rows), arguments[3], sep = "\t", row.names = FALSE)
