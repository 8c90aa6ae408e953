import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inspector.detection.heatmap import Region, regions_of


@given(arrays(np.float32, (9, 11), elements=st.integers(0, 5), fill=st.nothing()))
def test_regions_are_the_connected_places_over_the_threshold_the_worst_first(residual_map):
    residual_map[4, 5] = 4
    _, labels, stats, _ = cv2.connectedComponentsWithStats((residual_map >= 3).view(np.uint8))
    expected = [
        Region(*box, residual_map[labels == label].max())
        for label, box in enumerate(stats[1:].tolist(), 1)
    ]
    found = regions_of(residual_map, 3)
    assert (len(found), set(found)) == (len(expected), set(expected))
    assert found[0].peak == residual_map.max()
