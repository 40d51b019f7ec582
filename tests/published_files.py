"""Made-up numbers in the layout of the rubber-li files, which are checked by columns and rows alone."""

import numpy as np
import pandas as pd


def made_up_li_files(folder):
    paths = []
    for table, count, first_study in (("d3", 241, 1), ("d5", 328, 100)):
        step = np.arange(count)
        columns = {
            "source_id": first_study + step // 40,
            "cement_kg_m3": 400 + step,
            "water_kg_m3": 180,
            "fine_aggregate_kg_m3": 700,
            "coarse_aggregate_kg_m3": 1000,
            "superplasticizer_kg_m3": 2,
            "rubber_mass_kg_m3": step % 40,
            "rubber_size_mm": 1,
            "age_d": 28,
            "compressive_strength_MPa": 30 + step / 10,
            "flexural_strength_MPa": 4,
            "slump_mm": 100,
        }
        paths.append(folder / f"rubber-li-{table}.csv")
        pd.DataFrame(columns).to_csv(paths[-1], index=False)
    return paths
