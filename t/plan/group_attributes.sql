INSERT INTO group_attributes_local (project_id, group_id, group_status)
SELECT 1, number, number % 2 FROM numbers(10)
