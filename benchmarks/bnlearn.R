# Runs bnlearn's searches on the tables that networks.cpp saved, and prints all the results.
# Usage: Rscript bnlearn.R FOLDER
library(bnlearn)
setwd(commandArgs(trailingOnly = TRUE)[1])
ours <- read.csv("results.txt", header = FALSE,
                 col.names = c("data", "method", "seconds", "gain", "distance"))

cat("| Data | Search | Time | Speed | Score over the truth | Distance |\n|---|---|--:|--:|--:|--:|\n")
for (name in unique(ours$data)) {
  all <- ours[ours$data == name, ]
  speed <- ""
  if (file.exists(paste0(name, ".csv"))) {
    is_gaussian <- name == "gaussian"
    rows <- read.csv(paste0(name, ".csv"), check.names = FALSE,
                     colClasses = if (is_gaussian) "numeric" else "factor")
    truth <- empty.graph(names(rows))
    arcs(truth) <- unname(as.matrix(read.csv(paste0(name, ".arcs"), header = FALSE)))
    type <- if (is_gaussian) "bge" else "bde" # whose default is iss = 1
    evidence <- function(graph) score(graph, rows, type = type)
    contend <- function(search) {
      seconds <- Inf
      for (round in 1:3) {
        time <- system.time(found <- get(search)(rows, score = type))
        seconds <- min(seconds, time[["elapsed"]])
      }
      data.frame(data = name, method = paste0("bnlearn `", search, "`"), seconds = seconds,
                 gain = evidence(found) - evidence(truth), distance = shd(found, truth))
    }
    all <- rbind(contend("hc"), contend("tabu"), all)
    speed <- sprintf("%.1f×", all$seconds[1] / all$seconds)
  }
  cat(sprintf("| %s | %s | %.0f ms | %s | %+.0f | %d |\n", name, all$method, 1000 * all$seconds,
              speed, all$gain, all$distance), sep = "")
}
