from dataclasses import replace

from builders import dog_video, walking_dog

from painscope.analysis.derive import derive


def test_a_photo_of_a_dog_is_not_told_that_it_has_too_few_strides():
    photo = derive(replace(dog_video(walking_dog(last=1)), frame_count=None))
    gait = photo.to_json()["dogs"][0]["gait"]
    assert (gait["status"], gait["verdict"]) == ("not_assessable", "inconclusive")
    assert gait["reason"].startswith("A photo cannot show a limp") and "strides" not in gait["summary"]
