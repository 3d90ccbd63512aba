# Runs bnlearn's searches on the tables that networks.cpp saved, and prints all the results.
# Usage: Rscript bnlearn.R FOLDER
library(bnlearn)
setwd(commandArgs(trailingOnly = TRUE)[1])
ours <- read.csv("results.txt", header = FALSE,
                 col.names = c("data", "method", "seconds", "gain", "distance"))

cat("| Data | Search | Time | Speed | Score over the truth | Distance |\n|---|---|--:|--:|--:|--:|\n")
for (name in unique(ours$data)) {
  rows <- read.csv(paste0(name, ".csv"), colClasses = "factor", check.names = FALSE)
  truth <- empty.graph(names(rows))
  arcs(truth) <- unname(as.matrix(read.csv(paste0(name, ".arcs"), header = FALSE)))
  evidence <- function(graph) score(graph, rows, type = "bde", iss = 1)
  contend <- function(search) {
    seconds <- Inf
    for (round in 1:3) {
      time <- system.time(found <- get(search)(rows, score = "bde", iss = 1))
      seconds <- min(seconds, time[["elapsed"]])
    }
    data.frame(data = name, method = paste0("bnlearn `", search, "`"), seconds = seconds,
               gain = evidence(found) - evidence(truth), distance = shd(found, truth))
  }
  all <- rbind(contend("hc"), contend("tabu"), ours[ours$data == name, ])
  cat(sprintf("| %s | %s | %.0f ms | %.1f× | %+.0f | %d |\n", name, all$method, 1000 * all$seconds,
              all$seconds[1] / all$seconds, all$gain, all$distance), sep = "")
}
