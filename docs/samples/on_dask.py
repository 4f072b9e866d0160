"""Answer questions on a Dask cluster. Each worker loads the model once."""

from distributed import Client

import quoth

if __name__ == "__main__":
    reader = quoth.Reader(threads=1)
    pairs = [("When did it open?", f"The mill opened in {year}.") for year in range(1800, 2000)]
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        parts = client.map(reader.ask_many, [pairs[at : at + 50] for at in range(0, 200, 50)])
        results = [result for part in client.gather(parts) for result in part]
    print(len(results), results[-1].answer)
