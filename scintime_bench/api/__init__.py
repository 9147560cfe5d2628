"""The public functions, which `import scintime_bench as sb` exposes."""
