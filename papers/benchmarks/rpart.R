# Usage: Rscript rpart.R FOLDER MODE ARGUMENTS. FOLDER holds a table that peers.py wrote.
#   time MIN_LEAF FOLDS: prints the least seconds that one call takes.
#   cpu MIN_LEAF FOLDS: the same in processor time, which other programs do not disturb.
#   quality: for each split, writes the leaves and the predictions of the chosen tree.
library(rpart)
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
source("table.R")
row_weights <- if (file.exists(inside("weights"))) doubles("weights")

if (arguments[2] %in% c("time", "cpu")) {
  least <- as.integer(arguments[3])
  control <- rpart.control(
    cp = 0, xval = as.integer(arguments[4]), maxsurrogate = 0, maxcompete = 0,
    minbucket = least, minsplit = 2 * least
  )
  is_cpu <- arguments[2] == "cpu"
  now <- function() if (is_cpu) sum(proc.time()[1:2]) else as.numeric(Sys.time())
  batch <- if (is_cpu) 0.05 else 0 # that clock counts whole milliseconds
  seconds <- c()
  while (length(seconds) < (if (is_cpu) 3 else 1000) && sum(seconds) < 1) {
    start <- now()
    calls <- 0
    while (calls == 0 || now() - start < batch) {
      rpart(y ~ ., table, weights = row_weights, control = control)
      calls <- calls + 1
    }
    seconds <- c(seconds, (now() - start) / calls)
  }
  cat(min(seconds))
} else {
  set.seed(0)
  is_test <- matrix(doubles("tests") == 1, nrow = nrow(table))
  for (split in seq_len(ncol(is_test))) {
    full <- rpart(y ~ ., table[!is_test[, split], ], cp = 0, xval = 10)
    best <- full$cptable[which.min(full$cptable[, "xerror"]), "CP"]
    chosen <- prune(full, cp = best * 1.000001)
    predicted <- predict(chosen, table[is_test[, split], ])
    writeBin(c(sum(chosen$frame$var == "<leaf>"), t(predicted)), inside(paste0("split", split)))
  }
}
