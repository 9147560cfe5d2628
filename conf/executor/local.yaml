description: This machine; one job at a time on all its cores, or n_jobs at once
