from fieldmem_core import FieldMemory


async def test_async_twins_call_an_override_and_async_with_closes(folder):
    class Counting(FieldMemory):
        closings = 0

        def close(self):
            self.closings += 1
            super().close()

    async with Counting(folder) as memory:
        await memory.space("ada").aadd("Hello")
    assert memory.closed and memory.closings == 1


def test_a_time_zone_is_stored_even_if_it_is_the_default_of_the_process(folder):
    with FieldMemory(folder, timezone="Asia/Tokyo") as memory:
        memory.space("ada", timezone="Asia/Tokyo")
    with FieldMemory(folder) as memory:
        assert str(memory.space("ada").timezone) == "Asia/Tokyo"
